"""Every query, one to a file. Data only: this file lets the package find the folder."""

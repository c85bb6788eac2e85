"""The core types: facts, declared tables, and the model that holds them."""

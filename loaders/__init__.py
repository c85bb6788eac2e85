"""The offline phase: files become checked facts, and facts become a build."""

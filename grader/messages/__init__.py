"""The catalogues of what students read, in each language."""

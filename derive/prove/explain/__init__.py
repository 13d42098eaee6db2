"""The steps that people read. Nothing here bears on whether a claim is proved."""

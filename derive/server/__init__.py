"""The language server: an editor's buffers to diagnostics, quick fixes and hovers."""

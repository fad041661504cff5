"""Results as files: tables, chapters, clips, label volumes, overlays and the report."""

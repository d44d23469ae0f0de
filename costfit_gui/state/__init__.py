"""What the window shows and does, without any widget: the document, background jobs and runs."""

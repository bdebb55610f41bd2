"""/houserules: ticking, setting, uploading and downloading a table's own rules."""

remote_sources =

"""Every rule of a campaign as one value, and the files that it is put together from."""

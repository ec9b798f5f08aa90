"""From a download or a folder to who handed in what."""

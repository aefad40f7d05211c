"""What a file and its sidecar say about a picture: EXIF, XMP and IPTC."""

"""This release's number."""

VERSION = "1.2.2"

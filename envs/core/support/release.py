"""The release's number. An install's own metadata would go stale in a checkout that is updated."""

RELEASE = "0.3.0"

"""The `head-body-pose` command."""

"""Tests on real PostgreSQL, Redis and S3 servers, and the app that their studios install."""

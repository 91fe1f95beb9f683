"""The template on ministack, an AWS emulator that needs no Docker. For `infra/local` and for the tests."""

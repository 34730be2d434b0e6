"""Text as tokens and sentences, with their offsets."""

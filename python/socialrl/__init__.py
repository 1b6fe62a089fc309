"""The parts of the SocialRL gym that need PyTorch. Games, scoring and curricula are in Go."""

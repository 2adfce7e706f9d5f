"""What the answers should be, by the makers' and the fields' own libraries, and none of ours."""

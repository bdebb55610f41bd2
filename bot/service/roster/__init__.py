"""Who is in a campaign: blocking members, and moving characters between campaigns."""

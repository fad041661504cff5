from hypothesis import HealthCheck, settings

# Seeded, and with no deadline because a first call compiles.
settings.register_profile(
    "reelcut",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("reelcut")

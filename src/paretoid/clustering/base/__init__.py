"""What every clustering estimator shares: input checks, memberships and the fitted answer."""

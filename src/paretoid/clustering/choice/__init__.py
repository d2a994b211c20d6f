"""The criteria that judge a partition, and the rule that chooses one."""

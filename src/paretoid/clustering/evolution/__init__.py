"""The parts that FMFCMDM shares with the baselines."""

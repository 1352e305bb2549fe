"""What every layer needs: errors, seeds, progress, safe writes and the border for arrays."""

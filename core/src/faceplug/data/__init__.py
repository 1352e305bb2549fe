"""From files to frames: sources, samples, photos, faces and frames."""

"""From files to labelled frames: sources, face sets, decoding and framing."""

"""The work that follows the lab in the background: runs, their playback, results and studies."""

"""Why a picture matched."""

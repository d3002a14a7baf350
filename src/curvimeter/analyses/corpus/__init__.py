"""Is language curved before any training? And do two corpora differ?"""

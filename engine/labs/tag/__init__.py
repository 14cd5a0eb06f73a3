"""The lab that tags each word of a sentence."""

"""The lab that learns word vectors from running text."""

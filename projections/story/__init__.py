"""Stories: the document model, the craft that games share, and the renderers."""

"""Stories: their document model, and the means of telling one that all games share."""

"""What a whole home's meter shows, with each day judged only from earlier days."""

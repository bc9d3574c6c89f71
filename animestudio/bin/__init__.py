"""What is deleted waits here, whole, until it is restored or its time is up."""

"""What is handed out: the students' kit, and the services that run it."""

"""Ways to show a `Report`. Import the one you need: the screen and the dict load no plotting or table library."""

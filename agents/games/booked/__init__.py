"""All that the agents know of Booked!"""

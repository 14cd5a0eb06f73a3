"""A live lesson, from inside one learner's tutor."""

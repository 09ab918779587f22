"""What may be true of a case, so that feedback can say where a function fails.

The plainest come first, since a tie goes to the earlier one. A hint here is given only to code
that fails on no case without the feature. So it states a rule, and does not guess at a cause.
"""

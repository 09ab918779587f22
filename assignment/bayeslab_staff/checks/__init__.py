"""The checks, one module for each part of the handout. A check yields cases: a call, and what to expect."""

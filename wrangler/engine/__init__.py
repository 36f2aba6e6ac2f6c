"""The flow, one module a step. It prints nothing and names no method.

job → fit → recipe → assess → plan → run → check → job
       ↑                              └ teach: answers that pass the check are fitted on too
       └ ask: the rows most worth typing
"""

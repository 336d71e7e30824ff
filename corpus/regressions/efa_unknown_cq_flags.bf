badflow 1
# efadv_create_cq refuses a flag that it does not know.
needs efa, hints
create_cq unknown=dv_flags

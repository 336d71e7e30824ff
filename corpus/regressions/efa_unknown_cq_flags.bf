badflow 1
# efadv_create_cq refuses a flag that it does not know.
needs efa
create_cq unknown=dv_flags

badflow 1
# A ring that is unmapped again after a refused destroy belongs to the defect that unmapped it first.

queue = create_cq
choose fail_destroy=1
destroy queue
destroy queue
settle

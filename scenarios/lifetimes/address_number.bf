badflow 1
# An EFA address handle keeps its number when another one is destroyed.
needs efa

other = create_ah
address = create_ah
before = query_ah address
destroy other
after = query_ah address
expect before result=ok
expect after result=ok ahn=before.ahn

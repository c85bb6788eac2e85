CALL () {
  MATCH (holder:Feedback) RETURN holder
  UNION ALL
  MATCH ()-[holder:CREDITED]->(:User) RETURN holder
}
WITH holder, holder.creditTo AS targets, holder.creditAmounts AS amounts WHERE $user IN targets
WITH holder, targets, amounts, [row IN range(0, size(targets) - 1) WHERE targets[row] <> $user] AS kept
SET holder.creditTo = [row IN kept | targets[row]],
  holder.creditAmounts = [row IN kept | amounts[row]]

"""People and their joints, from depth or from another tracker."""

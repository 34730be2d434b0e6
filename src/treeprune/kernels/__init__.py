"""Kernels from trees to Gram matrices (Daumé and Marcu 2004, section 4)."""

"""Speed and accuracy beside the alternatives. See docs/performance.md."""

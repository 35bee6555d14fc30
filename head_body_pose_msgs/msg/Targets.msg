# Targets of attention, besides those of the `targets` file. Each message replaces the one before.
Target[] targets

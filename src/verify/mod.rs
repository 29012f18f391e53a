//! The forecast, replayed against past compactions.

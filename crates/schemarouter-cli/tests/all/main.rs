//! The command as its users run it, against a server on loopback.
#![cfg(test)]

mod adding;
mod help;
mod operating;
mod planning;
mod running;
mod site;

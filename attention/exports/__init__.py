"""What can be taken away: spreadsheets, programs and QR codes."""

"""The Code page's assignments and recordings. A program itself runs only in the browser."""
